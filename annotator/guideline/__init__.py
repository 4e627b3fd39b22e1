"""The versioned guideline, students' questions, and the rulings that answer them."""
