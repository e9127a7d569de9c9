"""From a model's config.json to its position scheme, with how each value was found."""

from peviz.sources.configs.resolve import UnknownSchemeError, choose_part, resolve_config

__all__ = ["UnknownSchemeError", "choose_part", "resolve_config"]
