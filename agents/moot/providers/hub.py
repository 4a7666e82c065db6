"""Getting the models that run on this machine from the Hugging Face hub, or from a folder."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from fnmatch import fnmatch
from importlib.util import find_spec
from pathlib import Path
from typing import Any, NamedTuple

from moot.providers.base import ProviderError


class Offer(NamedTuple):
    label: str
    id: str
    size: str
    note: str


FAST = Offer(
    "Fast",
    "HuggingFaceTB/SmolLM2-360M-Instruct",
    "730 MB",
    "Quick on any laptop. Often loses the thread.",
)
BETTER = Offer(
    "Better",
    "HuggingFaceTB/SmolLM2-1.7B-Instruct",
    "3.4 GB",
    "More coherent and much slower. Needs several GB of memory.",
)
OFFERS = (FAST, BETTER)

NO_RUNTIME = "The built-in runtime has no build for this platform. Use Ollama or an API key."

_WANTED = ("*.json", "*.jinja", "*.safetensors")

Progress = Callable[[int, int], None]  # bytes so far, bytes in all


def runtime_installed() -> bool:
    return find_spec("mistralrs") is not None


def locate(model_id: str) -> Path | None:
    """The folder that holds the model, if it is on this machine."""
    with suppress(ValueError, OSError, RuntimeError):
        if ((folder := Path(model_id).expanduser()) / "config.json").is_file():
            return folder
    found = locate_files(model_id, ["config.json"])
    return found[0].parent if found and any(found[0].parent.glob("*.safetensors")) else None


def locate_files(model_id: str, names: Sequence[str]) -> tuple[Path, ...] | None:
    """Where they are in the hub's cache, if they all are."""
    from huggingface_hub import constants

    try:
        if not Path(constants.HF_HUB_CACHE, f"models--{model_id.replace('/', '--')}").is_dir():
            return None  # Most installations have no model, and need not load the hub's client.
        from huggingface_hub import try_to_load_from_cache

        cached = [try_to_load_from_cache(model_id, name) for name in names]
    except (ValueError, OSError, RuntimeError):
        return None
    paths = tuple(Path(path) for path in cached if isinstance(path, str))
    return paths if len(paths) == len(names) else None


def download(model_id: str, progress: Progress = lambda done, total: None) -> Path:
    """Into the hub's shared cache. `config.json` comes last, as the mark that all is there."""
    from huggingface_hub import HfApi, get_hf_file_metadata, hf_hub_download, hf_hub_url

    if folder := locate(model_id):
        return folder
    with _explained(model_id):
        listed = HfApi().model_info(model_id).siblings or []
        names = [file.rfilename for file in listed if "/" not in file.rfilename]
        names = [name for name in names if any(fnmatch(name, wanted) for wanted in _WANTED)]
        if "config.json" not in names or not any(name.endswith(".safetensors") for name in names):
            raise ProviderError(f"{model_id} has no safetensors weights. For GGUF, use Ollama.")
        names.sort(key=lambda name: name == "config.json")
        sizes = [get_hf_file_metadata(hf_hub_url(model_id, name)).size or 0 for name in names]
        for number, name in enumerate(names):
            bar = _bar(progress, sum(sizes[:number]), sum(sizes))
            path = hf_hub_download(model_id, name, tqdm_class=bar)
    return Path(path).parent


def download_files(model_id: str, names: Sequence[str]) -> tuple[Path, ...]:
    from huggingface_hub import get_hf_file_metadata, hf_hub_download, hf_hub_url

    if found := locate_files(model_id, names):
        return found
    with _explained(model_id):
        # With no network this fails at once, where a download would try again and again.
        get_hf_file_metadata(hf_hub_url(model_id, names[0]))
        bar = _bar(lambda done, total: None, 0, 0)
        return tuple(Path(hf_hub_download(model_id, name, tqdm_class=bar)) for name in names)


@contextmanager
def _explained(model_id: str) -> Iterator[None]:
    import httpx2
    from huggingface_hub import errors

    try:
        yield
    except errors.HFValidationError:
        problem = "is neither a folder with a config.json nor a hub id such as owner/name"
        raise ProviderError(f"“{model_id}” {problem}.") from None
    except errors.HfHubHTTPError as error:
        problem = "It may be misspelt, private, or need HF_TOKEN"
        status = error.response.status_code
        raise ProviderError(f"The hub would not give {model_id} ({status}). {problem}.") from None
    except (httpx2.HTTPError, OSError) as error:
        raise ProviderError(f"Could not download {model_id}: {error}") from None


def _bar(progress: Progress, before: int, total: int) -> Any:
    from tqdm import tqdm

    class Bar(tqdm):  # type: ignore[misc]
        def __init__(self, *args: Any, **options: Any) -> None:
            super().__init__(disable=True, initial=options.get("initial", 0))

        def update(self, n: float = 1) -> None:
            self.n += n
            progress(min(before + int(self.n), total), total)

    return Bar
