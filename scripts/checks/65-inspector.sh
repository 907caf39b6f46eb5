# The inspector's JavaScript agrees with its JSDoc types.
npx --yes --package typescript@7.1.2 tsc -p inspect/jsconfig.json
