"""How a shop's pages check each other, and the advice for the model that follows."""
