"""Background jobs. The job table is the record; the broker only wakes workers."""
