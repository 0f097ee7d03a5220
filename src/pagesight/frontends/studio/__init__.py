"""The labelling studio: a local web page on which people teach a model their own fields."""
