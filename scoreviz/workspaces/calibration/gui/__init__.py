"""The workspace that checks a real model's scores. Imported when first opened."""
