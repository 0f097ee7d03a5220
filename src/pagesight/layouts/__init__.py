"""What is known of one shop's pages: a user's right value, and its like on the shop's other pages."""
