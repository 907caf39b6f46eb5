package main

func Example() {
	main()
	// Output:
	// entered with 30 rounds
	// moved from 0 to 3
}
