from moot.core.feature import Feature, Format

REVIEW_FEATURES: tuple[type[Feature], ...] = ()
REVIEW_FORMATS: tuple[type[Format], ...] = ()
