"""What the tests stand on. benches/live.py uses the modules that need neither pytest nor the harness."""
