"""Ingestion: checks what sensor drivers send, puts it in base_link and reports its health."""
