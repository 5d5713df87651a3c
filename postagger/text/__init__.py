"""`Text`, its views, and all knowledge of tagsets."""
