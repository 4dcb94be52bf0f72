"""The frozen records that flow from stage to stage."""
