"""A first config for the user's HDL, which `dse init` writes."""

from dse.study.starter.choosing import starter_config

__all__ = ["starter_config"]
