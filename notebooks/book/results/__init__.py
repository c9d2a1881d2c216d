"""The recorded results, laid out as tables and figures."""
