"""The models that the papers compare themselves with. `docs/wiert.md` says what is assumed of each."""
