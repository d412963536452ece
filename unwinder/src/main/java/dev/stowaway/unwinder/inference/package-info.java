/** Works out an unwind row from a function's instructions, where no table gives one. */
@API(status = API.Status.INTERNAL)
package dev.stowaway.unwinder.inference;

import org.apiguardian.api.API;
