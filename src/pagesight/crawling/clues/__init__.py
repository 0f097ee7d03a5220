"""What one page tells a crawl. These run in a worker, on the page's tree."""
