"""What is known of a word type: its tags, its vector, its neighbours' votes, word lists."""
