"""What the tests of the headset side share."""
