return require("@anything/else")
