"""The workbench: its server, and its page in `page/`, which is bundled into `static/`."""
