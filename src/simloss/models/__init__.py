"""Networks, each an encoder plus a head."""
