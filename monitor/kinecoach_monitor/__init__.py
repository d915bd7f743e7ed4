"""The receiving end of the MQTT link."""
