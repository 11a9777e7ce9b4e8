"""The version, here and not in installed metadata, which a checkout that a Ray job uploads lacks."""

__version__ = "0.3.0"
