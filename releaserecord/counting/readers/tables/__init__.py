"""Readers of tables: CSV, TSV, xlsx and Parquet."""
