"""Chinese entity taggers, file formats and scoring. Knows no database and no Django."""
