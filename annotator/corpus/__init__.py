"""The stored text: uploads, documents and their sentences. It never changes once stored."""
