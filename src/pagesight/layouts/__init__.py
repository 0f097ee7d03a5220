"""What is known of one shop: the layouts that the model has taught, what its pages say of each other, and corrections.

A layout remembers the model's answers. Each choice on a page is put as a question about its structure, such as "which
of these amounts, in this arrangement, is the price?". The model votes on the questions of each page that it reads.
A later page fits the layout if all its questions are settled, and otherwise the model reads it and votes again.
"""
