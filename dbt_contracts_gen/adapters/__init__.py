"""What differs between warehouses: one table an adapter. No I/O."""
