"""The gateway in front of a real Shopware. See README.md."""
