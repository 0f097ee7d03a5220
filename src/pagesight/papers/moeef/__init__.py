"""HEED and MoEEF: Hypertext Entity Extraction in Webpage (Yang et al., 2024).

`docs/moeef.md` maps the paper to this folder.
"""
