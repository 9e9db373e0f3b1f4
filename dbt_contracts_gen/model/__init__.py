"""The one neutral picture that contracts and manifests are both read into. No I/O."""
