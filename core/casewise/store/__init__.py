"""Tables, queries and migrations: the only place with SQL. It runs on SQLite and PostgreSQL alike."""
