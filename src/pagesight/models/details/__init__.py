"""What is read once a model has pointed at its fields: a product's facts, and any model's lists and long texts."""
