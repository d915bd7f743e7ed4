"""The MQTT link between a device and whoever listens."""
