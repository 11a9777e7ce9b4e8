"""Reading and writing CSV, XLSX, Parquet and JSON Lines."""
