"""What a crawl learns of one shop's addresses, from the answers that they give."""
