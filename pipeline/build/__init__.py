"""The workspace, and the glue between doit and the stages."""
