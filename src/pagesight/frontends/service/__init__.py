"""The front ends that answer other programs: an HTTP service and an MCP server."""
