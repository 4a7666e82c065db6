from typing import Any

TOOL_RUNNERS: dict[Any, Any] = {}
