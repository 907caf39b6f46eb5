package main

func Example() {
	main()
	// Output:
	// guard at x  0, height 3: 0 enter, 0 update, 0 leave
	// guard at x  0, height 4: 1 enter, 0 update, 0 leave
	// guard at x 10, height 4: 0 enter, 1 update, 0 leave
	// guard at x 40, height 4: 0 enter, 0 update, 1 leave
	// guard at x  0, height 7: 1 enter, 0 update, 0 leave
	// guard at x  0, height 8: 0 enter, 0 update, 1 leave
}
