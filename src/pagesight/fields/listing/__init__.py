"""A listing's items and its next page: which elements are cards, what each card says, and which control leads on."""
