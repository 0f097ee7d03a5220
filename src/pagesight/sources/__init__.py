"""What users name: files, directories, lists, sitemaps and archives."""
