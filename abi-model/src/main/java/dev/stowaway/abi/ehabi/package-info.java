/** The unwind tables of Arm's exception handling ABI. */
@API(status = API.Status.INTERNAL)
package dev.stowaway.abi.ehabi;

import org.apiguardian.api.API;
