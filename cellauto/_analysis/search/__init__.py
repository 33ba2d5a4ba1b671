"""Finding what lives in a rule, by running Catagolue's soups and counting what they leave."""
