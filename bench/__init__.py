"""Times QDialect beside other runtimes. Run it as `./dev bench`."""
