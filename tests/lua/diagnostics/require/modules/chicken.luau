return require("./egg")
