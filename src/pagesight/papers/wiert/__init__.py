"""WIERT: Web Information Extraction via Render Tree (Li et al., AAAI 2023).

`docs/wiert.md` maps the paper to this folder.
"""
