"""How pagesight behaves on the network: its options, its manners and its address guard."""
