"""One way from candidates to an answer: prune, describe, shortlist, score, decode and calibrate.

Nothing here knows a field by its name.
"""
