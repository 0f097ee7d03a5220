"""Features that several fields share.

Models find their features by name. So a feature may be added anywhere, but one that has been released must keep its
name and its meaning.
"""

FEATURE_VERSION = 5  # rises when features are added, so that an earlier release refuses a model that may use them
