"""Getting annotation: choosing words to label, finding wrong labels, and the page to label on."""
