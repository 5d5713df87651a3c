"""Tables: prose in a column on the way in, and the token table on the way out."""
