"""What a user can do, with rights and transactions. Screens, commands and the API all call these."""
