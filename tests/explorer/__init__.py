"""A package, so that its tests can share browsers and close them before other tests run."""
